"""Remove a hum from a batch of signals with cuFFT."""

import numpy as np

from cubind import cufft, gpu

batch, n = 16, 4096
time = np.arange(n) / n
tones = np.sin(2 * np.pi * np.arange(1, batch + 1)[:, None] * time).astype(np.float32)
hum = np.sin(2 * np.pi * 50 * time).astype(np.float32)

with gpu.Device(0) as device:
    signals = device.to_device(tones + hum)
    spectra = device.empty((batch, n // 2 + 1), np.complex64)
    with (
        cufft.cufftPlan1d(n, cufft.CUFFT_R2C, batch) as forward,
        cufft.cufftPlan1d(n, cufft.CUFFT_C2R, batch) as inverse,
    ):
        cufft.cufftExecR2C(forward, signals, spectra)
        for spectrum in spectra:
            spectrum[50:51] = np.zeros(1, np.complex64)
        cufft.cufftExecC2R(inverse, spectra, signals)
    cleaned = signals.to_host() / n  # cuFFT does not normalize

np.testing.assert_allclose(cleaned, tones, atol=1e-4)
print(
    f"Removed the hum from {batch} signals; the largest error is {abs(cleaned - tones).max():.1e}."
)
