// Package model defines the nouns that the other packages share, each once. It does no I/O.
package model
