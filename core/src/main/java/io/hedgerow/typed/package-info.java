/** State machines whose commands, replies and events are records. Begin with {@link io.hedgerow.typed.MachineType}. */
@NullMarked
package io.hedgerow.typed;

import org.jspecify.annotations.NullMarked;
