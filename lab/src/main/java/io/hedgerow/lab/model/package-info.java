/** Calibrates the planner on this machine, and sets its predictions beside real clusters. */
@NullMarked
package io.hedgerow.lab.model;

import org.jspecify.annotations.NullMarked;
