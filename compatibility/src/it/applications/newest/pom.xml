<?xml version="1.0" encoding="UTF-8"?>
<!-- The newest version of everything. Except for Netty, that is what Hedgerow brings. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>newest</artifactId>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.netty</groupId><artifactId>netty-bom</artifactId><version>@netty42.version@</version>
        <type>pom</type><scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
