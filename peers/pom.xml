<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.hedgerow</groupId>
    <artifactId>hedgerow-parent</artifactId>
    <version>2.0.0</version>
  </parent>
  <artifactId>hedgerow-peers</artifactId>
  <description>Other replication systems under Hedgerow's benchmark.</description>

  <properties>
    <ratis.version>3.2.0</ratis.version>
  </properties>

  <!-- SOFAJRaft runs on the libraries that it was released with, not on Hedgerow's newer ones. -->
  <dependencyManagement>
    <dependencies>
      <dependency><groupId>io.netty</groupId><artifactId>netty-all</artifactId><version>4.1.42.Final</version></dependency>
      <dependency><groupId>org.jctools</groupId><artifactId>jctools-core</artifactId><version>2.1.1</version></dependency>
      <dependency><groupId>com.google.protobuf</groupId><artifactId>protobuf-java</artifactId><version>3.25.5</version></dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <!-- Only the client and the state machine are used here. Hedgerow itself runs from its own jar. -->
    <dependency>
      <groupId>io.hedgerow</groupId><artifactId>hedgerow-lab</artifactId>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>io.hedgerow</groupId><artifactId>hedgerow-core</artifactId>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>com.alipay.sofa</groupId><artifactId>jraft-core</artifactId><version>1.4.1</version></dependency>
    <dependency><groupId>org.apache.ratis</groupId><artifactId>ratis-server</artifactId><version>${ratis.version}</version></dependency>
    <dependency><groupId>org.apache.ratis</groupId><artifactId>ratis-grpc</artifactId><version>${ratis.version}</version></dependency>
    <dependency><groupId>org.apache.ratis</groupId><artifactId>ratis-metrics-default</artifactId><version>${ratis.version}</version></dependency>
    <!-- It bundles Agrona, whose hash table the state machine uses. -->
    <dependency><groupId>io.aeron</groupId><artifactId>aeron-all</artifactId><version>1.51.0</version></dependency>
    <dependency><groupId>org.hdrhistogram</groupId><artifactId>HdrHistogram</artifactId></dependency>
    <dependency><groupId>info.picocli</groupId><artifactId>picocli</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>runtime</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
              <stripVersion>true</stripVersion>
              <overWriteSnapshots>true</overWriteSnapshots>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
