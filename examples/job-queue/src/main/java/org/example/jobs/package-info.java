/** A replicated job queue with delays, retries and workers. */
@NullMarked
package org.example.jobs;

import org.jspecify.annotations.NullMarked;
