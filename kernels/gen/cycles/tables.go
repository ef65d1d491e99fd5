package main

import (
	"fmt"
	"slices"
	"strings"
)

// sections are in the order of the page. A loop's name starts with one.
var sections = []string{"Decoding", "Moves", "Resize", "Warp", "Colours", "Stores", "Float32 input"}

// table returns a heading and a table, whose first columns are text and whose others are figures.
func table(heading string, texts, figures, rows []string) string {
	return fmt.Sprintf("\n### %s\n\n| %s |\n|%s%s\n%s", heading, strings.Join(slices.Concat(texts, figures), " | "),
		strings.Repeat(" --- |", len(texts)), strings.Repeat(" --: |", len(figures)), strings.Join(rows, ""))
}

func row(texts string, figures []float64) string {
	for _, figure := range figures {
		texts += fmt.Sprintf(" | %.2f", figure)
	}
	return "| " + texts + " |\n"
}

func loopTables(cpus []string, loops []loop) (text string, err error) {
	rows := map[string][]string{}
	for _, l := range loops {
		section, name, _ := strings.Cut(l.name, ": ")
		if !slices.Contains(sections, section) {
			return "", fmt.Errorf("the loop %q starts with none of the sections %q", l.name, sections)
		}
		rows[section] = append(rows[section], row(name+" | "+l.unit, slices.Concat([]float64{float64(len(l.code)) / l.work}, l.cycles)))
	}
	for _, section := range sections {
		text += table(section, []string{"loop", "cycles for one"}, slices.Concat([]string{"instructions"}, cpus), rows[section])
	}
	return text, nil
}
