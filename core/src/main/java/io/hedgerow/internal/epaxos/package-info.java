/**
 * EPaxos. Every voter commits its own batches, and only batches that conflict are ordered against each other.
 *
 * <p>Each voter owns a <em>row</em> of <em>instances</em>. An instance commits its owner's proposal with a
 * <em>vector</em>, or else a no-op. A vector has a number for each row, and <em>covers</em> the instances up to those.
 * Everything rests on one invariant: of two committed instances that conflict, neither a no-op, at least one covers the
 * other.
 */
@NullMarked
package io.hedgerow.internal.epaxos;

import org.jspecify.annotations.NullMarked;
