package api

import _ "embed"

// OpenAPI describes the API, the webhook and the probes, as YAML.
//
//go:embed openapi.yaml
var OpenAPI string
