# How `cubind generate --cuda` and `cubind pin` find a release's wheels.
package: cuda-toolkit                       # its requirements name the version of each wheel
suffix: -cu{major}                          # ends the wheels' names before CUDA 13
formerly:
  nvidia-cuda-crt: nvidia-cuda-nvcc
# The libraries whose specs serve every one of `releases`. The last release is the pinned one.
libraries: [driver, nvrtc, runtime]
releases: [12.9, 13.0, 13.1, 13.2, 13.3, 13.4, 13.5]
