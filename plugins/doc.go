// Package plugins is the place of the plugin API and the built-in plugins. It
// exports nothing yet: tracefin has no plugins.
package plugins
