<?xml version="1.0" encoding="UTF-8"?>
<!-- An application that chooses no versions. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.example</groupId><artifactId>applications</artifactId><version>1</version></parent>
  <artifactId>plain</artifactId>
</project>
