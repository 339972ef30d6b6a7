package io.hedgerow.internal.history;

import java.util.List;

/** The voters and learners that the directory wants every group to have. */
public record Plan(long version, List<Long> voters, List<Long> learners) {}
