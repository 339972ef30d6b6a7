package io.hedgerow.lab.experiments;

import java.util.Map;

/**
 * One run's figures at one point of a sweep. A figure is infinite if what it waited for never came, and absent if it
 * does not apply.
 */
record Observation(Sweep sweep, String scenario, String system, double x, int run, Map<Figure, Double> figures) {}
