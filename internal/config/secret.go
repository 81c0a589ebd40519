package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// Secret says where a secret is: in a file or in a variable.
type Secret struct {
	File string `yaml:"file"`
	Env  string `yaml:"env"`
}

// Read returns the secret as it is now, so that a rotated file needs no restart. A nil Secret is empty.
func (s *Secret) Read() (string, error) {
	if s == nil {
		return "", nil
	}
	if (s.File == "") == (s.Env == "") {
		return "", errors.New("give either {file: PATH} or {env: NAME}")
	}
	value := os.Getenv(s.Env)
	if s.File != "" {
		content, err := os.ReadFile(s.File)
		if err != nil {
			return "", err
		}
		value = string(content)
	}
	if value = strings.TrimSpace(strings.TrimPrefix(value, "\uFEFF")); value == "" {
		return "", fmt.Errorf("%s is empty", s)
	}
	return value, nil
}

// String says where the secret is, and never what.
func (s *Secret) String() string {
	if s.File != "" {
		return "the file " + s.File
	}
	return "the variable " + s.Env
}
