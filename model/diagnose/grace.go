package diagnose

import "time"

// A Grace is how long a fault may take to heal before it counts. A cause declares its usual one in Cause.Grace, and
// the others as variants. A rule picks among those and never assigns a duration, so the manual can list them all.
type Grace struct {
	Length time.Duration
	// Unlimited says that the fault does not count for as long as the rule picks this grace.
	Unlimited bool
	// Unproven says that the fault rests on silence alone. After its grace it is then only suspect: for Length, or if
	// that is zero, until the workload's progress deadline.
	Unproven bool
	// When follows the length in the manual, as in "if the API server was busy".
	When string
}

// An Extension lengthens a grace by a time that only the workload can tell, such as its probe's initial delay.
type Extension struct {
	// Adds says that the time is added to the grace. Otherwise the grace is at least that time.
	Adds bool
	// What names the time in the manual.
	What string
}

// Variant declares a grace that takes the place of the cause's usual one.
func (c *Cause) Variant(length time.Duration, when string) *Grace {
	return (&Grace{Length: length, When: when}).Also(c)
}

// NoLimit declares a grace that lasts as long as its reason does.
func (c *Cause) NoLimit(while string) *Grace { return (&Grace{Unlimited: true, When: while}).Also(c) }

// Unproven declares when a fault is no proof of failure, so that only the progress deadline makes it one.
func (c *Cause) Unproven(when string) *Grace { return c.UnprovenFor(0, when) }

// UnprovenFor is for a fault that the progress deadline cannot end, since no controller is there to count it.
func (c *Cause) UnprovenFor(limit time.Duration, when string) *Grace {
	return (&Grace{Length: limit, Unproven: true, When: when}).Also(c)
}

// Also declares the same variant for further causes.
func (g *Grace) Also(causes ...*Cause) *Grace {
	for _, c := range causes {
		c.variants = append(c.variants, g)
	}
	return g
}

// AtLeast declares a time of the workload's own below which the grace does not fall.
func (c *Cause) AtLeast(what string) *Extension { return (&Extension{What: what}).Also(c) }

// Plus declares a time of the workload's own that is added to the grace.
func (c *Cause) Plus(what string) *Extension { return (&Extension{Adds: true, What: what}).Also(c) }

// Also declares the same extension for further causes.
func (e *Extension) Also(causes ...*Cause) *Extension {
	for _, c := range causes {
		c.extensions = append(c.extensions, e)
	}
	return e
}

// Variants returns the graces that the cause has beside its usual one.
func (c *Cause) Variants() []*Grace { return c.variants }

// Extensions returns what can lengthen the cause's graces.
func (c *Cause) Extensions() []*Extension { return c.extensions }

// Allow gives a fault one of its cause's variants, in place of the grace that it has. One that is unproven
// follows that grace instead.
func (x *Finding) Allow(g *Grace) {
	if g.Unproven {
		x.unproven = g
		return
	}
	x.grace = g.Length
	if g.Unlimited {
		x.Effect = Waits
	}
}

// Extend lengthens a fault's grace by one of its cause's extensions, which comes to d for this workload.
func (x *Finding) Extend(e *Extension, d time.Duration) {
	if e.Adds {
		x.grace += d
	} else {
		x.grace = max(x.grace, d)
	}
}

// Grace is the length that the fault's grace has come to.
func (x *Finding) Grace() time.Duration { return x.grace }
