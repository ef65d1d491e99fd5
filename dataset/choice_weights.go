package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/internal/base/setting"
)

// CheckWeights refuses weights unless there are n, none is negative, and their sum is positive and finite.
func CheckWeights(weights []float64, n int) error {
	if len(weights) != n {
		return fmt.Errorf("there are %d weights for %d samples", len(weights), n)
	}
	var total float64
	for i, weight := range weights {
		if !(weight >= 0) {
			return fmt.Errorf("weight %d is %v, but must be 0 or more", i, weight)
		}
		total += weight
	}
	if total == 0 || math.IsInf(total, 0) {
		return fmt.Errorf("the weights add up to %v", total)
	}
	return nil
}

// weigh returns the weights of the chosen samples. sizes has the length of each source before they were chosen.
func (c *Choice) weigh(s *Set, catalog Catalog, sizes []int) ([]float64, error) {
	weights := slices.Clone(weightsOf(s.description))
	multiply := func(factors []float64, err error) error {
		if err = cmp.Or(err, CheckWeights(factors, len(weights))); err != nil {
			return err
		}
		for i, factor := range factors {
			weights[i] *= factor
		}
		return CheckWeights(weights, len(weights))
	}
	if c.WeightColumn != "" {
		if err := multiply(s.numbersOfColumn(c.WeightColumn, catalog)); err != nil {
			return nil, inOption(columnOption, err)
		}
	}
	if c.Weights != nil {
		if err := multiply(c.Weights, nil); err != nil {
			return nil, inOption(weightsOption, err)
		}
	}
	if c.Balance && slices.Max(catalog.Labels) == noLabel {
		return nil, setting.Errorf("%v needs one label for each sample, and none has one", balanceOption)
	}
	for source, members := range c.groups(s, sizes) {
		if c.Balance {
			balance(weights, members, catalog.Labels)
		}
		if c.Mix != nil && !scaleTo(weights, members, c.Mix[source]) && c.Mix[source] > 0 {
			return nil, setting.Errorf("%v: source %d of %d has no sample left to draw", mixOption, source+1, len(sizes))
		}
	}
	return weights, nil
}

// weightsOf returns a source's weights, which are all 1 if it has none.
func weightsOf(d Description) []float64 {
	if d.Weights == nil {
		return slices.Repeat([]float64{1}, d.Samples)
	}
	return d.Weights
}

// joinWeights returns the weights of sources end to end, if any has some. Each keeps the share that its length gives it.
func joinWeights(sources []Description) (weights []float64, err error) {
	if !slices.ContainsFunc(sources, func(d Description) bool { return d.Weights != nil }) {
		return nil, nil
	}
	for _, d := range where(sources, func(d Description) bool { return d.Samples > 0 }) {
		own := weightsOf(d)
		if err := CheckWeights(own, d.Samples); err != nil {
			return nil, err
		}
		members := make([]int, len(own))
		for i := range members {
			members[i] = len(weights) + i
		}
		weights = append(weights, own...)
		scaleTo(weights, members, float64(len(own)))
	}
	return weights, nil
}

func (s *Set) numbersOfColumn(name string, catalog Catalog) ([]float64, error) {
	cells, err := s.column(name, catalog)
	numbers := make([]float64, len(cells))
	for i, cell := range cells {
		if hasDecimalComma(cell) {
			cell = strings.Replace(cell, ",", ".", 1)
		}
		if numbers[i], err = strconv.ParseFloat(cell, 64); err != nil || !(numbers[i] >= 0) || math.IsInf(numbers[i], 0) {
			return nil, fmt.Errorf("the weight of %s is %.40q, but must be a number, 0 or more", catalog.Names[i], cell)
		}
	}
	return numbers, err
}

// groups returns the samples of each source of a mix, or else all samples as one group.
func (c *Choice) groups(s *Set, sizes []int) [][]int {
	ends := []int{math.MaxInt}
	if c.Mix != nil {
		ends = slices.Clone(sizes)
		for i := 1; i < len(ends); i++ {
			ends[i] += ends[i-1]
		}
	}
	groups := make([][]int, len(ends))
	for i := range s.Len() {
		source, _ := locate(ends, s.stored(i))
		groups[source] = append(groups[source], i)
	}
	return groups
}

// balance gives each class among some samples an equal part of what they weigh together.
func balance(weights []float64, members []int, labels []int32) {
	members = where(members, func(i int) bool { return labels[i] != noLabel && weights[i] > 0 })
	classes := map[int32][]int{}
	for _, i := range members {
		classes[labels[i]] = append(classes[labels[i]], i)
	}
	each := sumOf(weights, members) / float64(len(classes))
	for _, class := range classes {
		scaleTo(weights, class, each)
	}
}

// scaleTo makes some of the weights add up to a total. It reports false if they are all 0.
func scaleTo(weights []float64, members []int, total float64) bool {
	sum := sumOf(weights, members)
	for i := 0; i < len(members) && sum > 0; i++ {
		weights[members[i]] = weights[members[i]] / sum * total
	}
	return sum > 0
}

func sumOf(weights []float64, members []int) (sum float64) {
	for _, i := range members {
		sum += weights[i]
	}
	return sum
}
