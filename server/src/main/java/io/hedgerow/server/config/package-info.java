/** A server's configuration, as etcd's users write it: flags, ETCD_ variables and a YAML file. */
@NullMarked
package io.hedgerow.server.config;

import org.jspecify.annotations.NullMarked;
