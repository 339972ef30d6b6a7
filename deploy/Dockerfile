# From the root of a checkout:
#   mvn package -DskipTests && docker build -f deploy/Dockerfile -t hedgerow .
FROM eclipse-temurin:17-jre

COPY hedgerow /opt/hedgerow/bin/hedgerow
COPY deploy/etcd /opt/hedgerow/bin/etcd
COPY cli/target/hedgerow.jar /opt/hedgerow/lib/hedgerow.jar
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/hedgerow

ENV PATH=/opt/hedgerow/bin:$PATH
ENV HEDGEROW_OPTS=-Xmx512m
# A member that is given no --data-dir keeps its data under the working directory.
WORKDIR /var/lib/hedgerow
VOLUME /var/lib/hedgerow
USER 10001:10001
EXPOSE 2379 2380

ENTRYPOINT ["hedgerow"]
CMD ["serve"]
