/** Self-contained HTML reports with tables and inline charts. Every string given to them is shown as plain text. */
@NullMarked
package io.hedgerow.lab.report;

import org.jspecify.annotations.NullMarked;
