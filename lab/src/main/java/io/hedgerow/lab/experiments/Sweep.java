package io.hedgerow.lab.experiments;

/**
 * One kind of observation, saved as one CSV file.
 *
 * @param variable the name of the column that holds what was swept
 */
record Sweep(String file, String variable) {}
