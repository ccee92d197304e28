package layer

// Option is the value of one option in a written file.
type Option struct {
	// Value is the text that the service reads. The values of a repeated option stand on one line each.
	Value string
	// Secret is set when the value came from or contains a Secret's value, or the schema marks the option secret.
	Secret bool
}
