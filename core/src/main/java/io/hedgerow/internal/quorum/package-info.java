/**
 * Says whether a set of voters is enough to act for all of them. Every protocol's safety rests on the one property kept
 * here: any two quorums of the same voters share a member. Callers therefore name who agrees, and never count.
 */
@NullMarked
package io.hedgerow.internal.quorum;

import org.jspecify.annotations.NullMarked;
