ab${x}
