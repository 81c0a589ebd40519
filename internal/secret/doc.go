// Package secret decides what must not be shown, and hides it in text. A value is secret by where it
// came from (a Secret, or a file that a generator reads), by its name (DB_PASSWORD, a URL's
// password), or by being equal to one of those.
package secret

// Placeholder stands for a secret value. It is a valid YAML scalar in every style and context.
const Placeholder = "(hidden)"
