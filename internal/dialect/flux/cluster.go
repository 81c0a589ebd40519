package flux

import "github.com/intact/intact/internal/yamlnav"

// Lookup finds a rendered object of a cluster by its API group, kind, namespace and name.
type Lookup func(group, kind, namespace, name string) (yamlnav.Document, bool)
