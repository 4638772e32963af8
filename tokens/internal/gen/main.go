// Gen writes the tables of package table into the current directory.
package main

import (
	"log"
	"os"
)

func main() {
	for name, build := range map[string]func() ([]byte, error){
		"classes.bin": buildClasses,
		"trie.bin":    buildTrie,
	} {
		data, err := build()
		if err == nil {
			err = os.WriteFile(name, data, 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}
