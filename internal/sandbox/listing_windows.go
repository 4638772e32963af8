package sandbox

// stampOf knows none here, so every folder is read each time.
func stampOf(string) stamp { return stamp{} }
