package io.hedgerow.kv.model;

import java.util.List;

/**
 * What a watch yields: whole revisions, in order.
 *
 * @param revision the watch has now yielded every event up to this revision
 */
public record Changes(List<Event> events, long revision) {}
