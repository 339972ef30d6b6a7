/** The commands that talk to a running cluster: keys, status and administration. */
@NullMarked
package io.hedgerow.cli.remote;

import org.jspecify.annotations.NullMarked;
