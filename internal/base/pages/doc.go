// Package pages advises the system on how to back memory.
package pages
