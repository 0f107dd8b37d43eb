functions:
  toyLater:
    stream: queue
    notify: {scope: stream, closure: data}
  toySearch:
    ask: {scope: call, closure: data}
callbacks:
  toyNotify: {data: closure}
  toyAsk: {data: closure, returns: bool, on_error: 1}
