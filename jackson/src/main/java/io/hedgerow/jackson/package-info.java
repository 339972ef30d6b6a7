/** JSON for typed state machines. Begin with {@link io.hedgerow.jackson.JacksonCodec#machine}. */
@NullMarked
package io.hedgerow.jackson;

import org.jspecify.annotations.NullMarked;
