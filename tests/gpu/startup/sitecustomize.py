"""On the path of the processes that tests start, so that their calls are recorded too."""

import os

from tests.gpu import recorder

if recorder.VARIABLE in os.environ:
    recorder.install()
