// Package manifest finds the Kubernetes objects in one file, the images in them, and the
// fields that each image is written in. It reads files as they are written, and renders nothing.
package manifest
