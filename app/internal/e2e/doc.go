// Package e2e tests the real binary as a person uses it: under Xvfb, with a
// window manager, a private session bus, a real gnome-keyring and a recorded AWX.
package e2e
