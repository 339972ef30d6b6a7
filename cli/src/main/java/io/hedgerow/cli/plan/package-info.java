/** The {@code plan} command: its flags, and a plan as text, JSON and a page. */
@NullMarked
package io.hedgerow.cli.plan;

import org.jspecify.annotations.NullMarked;
