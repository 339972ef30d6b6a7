/** The state machines and their thread: applying, queries, sessions, and the hashes by which replicas are compared. */
@NullMarked
package io.hedgerow.internal.group.apply;

import org.jspecify.annotations.NullMarked;
