/**
 * Says whether a set of voters is enough to act for all of them. Every protocol's safety rests on the one property kept
 * here: a quorum that decides shares a member with every quorum that must find out about the decision. Callers therefore
 * name who agrees, and never count.
 */
@NullMarked
package io.hedgerow.internal.quorum;

import org.jspecify.annotations.NullMarked;
