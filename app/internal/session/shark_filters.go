package session

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/state"
)

// sharkFilters is one stream's filters. An event must pass them all.
type sharkFilters struct {
	Mask       *int             `json:"filter mask"`
	ShowEvents []string         `json:"show event filter"`
	HideEvents []string         `json:"hide event filter"`
	ShowTasks  []int            `json:"show task filter"`
	HideTasks  []int            `json:"hide task filter"`
	ShowCPUs   []int            `json:"show cpu filter"`
	HideCPUs   []int            `json:"hide cpu filter"`
	Advanced   []sharkCondition `json:"adv event filter"`
}

// The bits of the filter mask. The graph has one for its bars and one for its ticks.
const (
	sharkList  = 0b001
	sharkGraph = 0b110
)

func (k *sharkFilters) translate(id state.StreamID) (filters []state.Filter, notes []string) {
	add := func(c choice, hide bool) {
		if len(c.tests) > 0 {
			filters = append(filters, c.filter(hide))
		}
	}
	add(eventChoice(k.ShowEvents), false)
	add(eventChoice(k.HideEvents), true)
	add(numberChoice("common_pid", "task", k.ShowTasks), false)
	add(numberChoice("common_pid", "task", k.HideTasks), true)
	add(numberChoice("cpu", "CPU", k.ShowCPUs), false)
	add(numberChoice("cpu", "CPU", k.HideCPUs), true)
	advanced, notes := advancedChoice(k.Advanced)
	add(advanced, false)

	target, applied := k.target()
	if !applied && len(filters) > 0 {
		return nil, []string{"Filters that applied to neither the graph nor the list were left out."}
	}
	for i := range filters {
		filters[i].Target, filters[i].Stream = target, new(id)
	}
	return filters, notes
}

func (k *sharkFilters) target() (target state.Target, applied bool) {
	switch {
	case k.Mask == nil:
		return state.Both, true
	case *k.Mask&sharkList == 0:
		return state.Graph, *k.Mask&sharkGraph != 0
	case *k.Mask&sharkGraph == 0:
		return state.List, true
	default:
		return state.Both, true
	}
}

// choice is some events, tasks or CPUs, with a test and a short name for each.
type choice struct {
	noun         string
	tests, names []string
}

func (c choice) filter(hide bool) state.Filter {
	label := strings.Join(c.names, ", ")
	if len(c.names) > 2 {
		label = fmt.Sprintf("%d %ss", len(c.names), c.noun)
	}
	expression := strings.Join(c.tests, " || ")
	if hide {
		return state.Filter{Expression: "!(" + expression + ")", Label: "Hide " + label}
	}
	return state.Filter{Expression: expression, Label: "Only " + label}
}

func numberChoice(subject, noun string, numbers []int) choice {
	c := choice{noun: noun}
	for _, number := range numbers {
		c.tests = append(c.tests, subject+" == "+strconv.Itoa(number))
		c.names = append(c.names, noun+" "+strconv.Itoa(number))
	}
	return c
}

// eventChoice takes names such as "sched/sched_switch".
func eventChoice(events []string) choice {
	c := choice{noun: "event type"}
	for _, event := range events {
		c.tests = append(c.tests, "event == "+model.QuoteFilterText(strings.Replace(event, "/", ":", 1)))
		c.names = append(c.names, baseName(event))
	}
	return c
}

// advancedChoice picks the listed event types where their conditions hold, and
// no other type. A condition that has no translation hides nothing.
func advancedChoice(conditions []sharkCondition) (c choice, notes []string) {
	events := make([]string, len(conditions))
	for i, condition := range conditions {
		events[i] = condition.Event
	}
	c = eventChoice(events)
	var failed []sharkCondition
	for i, condition := range conditions {
		if condition.Text == "TRUE" {
			continue
		}
		if expression, ok := condition.translate(); ok {
			c.tests[i] += " && (" + expression + ")"
			c.names[i] = "some " + c.names[i]
		} else {
			failed = append(failed, condition)
		}
	}
	if len(failed) > 0 {
		note := fmt.Sprintf("The advanced filter “%s” has no counterpart, so every %s is shown.",
			forPeople(failed[0].Text), forPeople(failed[0].Event))
		if len(failed) > 1 {
			note += fmt.Sprintf(" The same goes for %d more.", len(failed)-1)
		}
		notes = append(notes, note)
	}
	return c, notes
}
