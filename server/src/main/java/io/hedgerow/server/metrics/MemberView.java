package io.hedgerow.server.metrics;

import io.hedgerow.api.GroupStatus;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.EtcdApi;

/** A member that is serving, and its status at the time of a scrape. */
public record MemberView(Backend backend, EtcdApi api, GroupStatus status) {}
