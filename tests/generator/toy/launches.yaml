functions:
  toyLaunch:
    stream: queue
    arguments: {kernel: [kernel], default: null}
    extra: {extra: true, default: null}
    launches: true
  toySubmit: {job: in}
structs:
  toyJob:
    arguments: {kernel: [kernel]}
    extra: extra
    done: {closure: data}
