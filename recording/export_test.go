package recording

var ErrCrashed = errCrashed
