package org.example.jobs;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.typed.TypedGroup;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import org.example.jobs.JobQueue.Add;
import org.example.jobs.JobQueue.All;
import org.example.jobs.JobQueue.Find;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The HTTP API. Any process takes any request. */
@RestController
@RequestMapping("/jobs")
record JobApi(TypedGroup<JobQueue> queue) {
    /** A request that is repeated with its key adds no second job, and gets the same id. */
    @PostMapping
    CompletableFuture<Long> add(
            @RequestHeader("Idempotency-Key") String key,
            @RequestParam String task,
            @RequestParam(defaultValue = "PT0S") Duration delay) {
        return queue.submitOnce(key, new Add(task, delay));
    }

    @GetMapping
    CompletableFuture<Collection<Job>> all() {
        return queue.query(new All());
    }

    @GetMapping("/{id}")
    CompletableFuture<ResponseEntity<Job>> find(@PathVariable long id) {
        return queue.query(new Find(id)).thenApply(ResponseEntity::of);
    }

    @DeleteMapping("/{id}")
    CompletableFuture<Boolean> cancel(@PathVariable long id) {
        return queue.submit(new JobQueue.Cancel(id));
    }

    @ExceptionHandler
    ProblemDetail invalid(IllegalArgumentException failure) {
        return ProblemDetail.forStatusAndDetail(HttpStatus.BAD_REQUEST, failure.getMessage());
    }

    @ExceptionHandler
    ProblemDetail failed(HedgerowException failure) {
        boolean conflict = failure instanceof RejectedException refusal && refusal.reason() == Reason.CONFLICT;
        HttpStatus status = conflict ? HttpStatus.CONFLICT : HttpStatus.SERVICE_UNAVAILABLE;
        return ProblemDetail.forStatusAndDetail(status, failure.getMessage());
    }
}
