package wrap

// inForeground is always true: a console sends Ctrl-C to all its processes.
func inForeground() bool { return true }
