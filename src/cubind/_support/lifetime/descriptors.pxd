cpdef bint may_be_stale(Handle holder)
cpdef setting(Handle holder, name, default=*)
cpdef Handle stream_of(Handle holder, where)
