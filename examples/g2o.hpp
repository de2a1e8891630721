#pragma once

#include "example.hpp"

#include <map>

using Pose = torsor::SE3<double>;

/// It measures X_from^-1 X_to.
struct Edge {
  int from, to;
  Pose measured;
  double translation_weight, rotation_weight;
};

struct Graph {
  std::vector<Pose> poses;
  std::vector<Edge> edges;
};

/// Vertices must come before their edges. The information matrices become SE-Sync's two weights.
inline Graph read_g2o(const std::string& name) {
  std::ifstream file(name);
  Graph graph;
  std::map<long, int> rows;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    std::istringstream words(line);
    std::string tag;
    if (!(words >> tag) || tag.starts_with('#') || tag == "FIX") {
      continue;
    }
    const auto require = [&](bool holds, const char* expected) {
      if (!holds) {
        throw torsor::Error(name + ", line " + std::to_string(number) + ": expected " + expected);
      }
    };
    const bool is_edge = tag == "EDGE_SE3:QUAT";
    require(is_edge || tag == "VERTEX_SE3:QUAT", "VERTEX_SE3:QUAT or EDGE_SE3:QUAT");
    long ids[2] = {};
    words >> ids[0];
    if (is_edge) {
      words >> ids[1];
    }
    Pose::Values values{};
    for (double& value : values.values) {
      words >> value;
    }
    torsor::Mat3<double> blocks[2] = {};
    for (int i = 0; is_edge && i < 6; ++i) {
      for (int j = i; j < 6; ++j) {
        double value = 0;
        words >> value;
        if (i / 3 == j / 3) {
          blocks[i / 3][i % 3][j % 3] = blocks[i / 3][j % 3][i % 3] = value;
        }
      }
    }
    require(words && !(words >> tag), is_edge ? "30 numbers" : "8 numbers");
    const Pose pose = Pose::from_values(values);
    require(is_valid(torsor::lie::validate<Pose>(values)), "a quaternion that is not zero");
    if (!is_edge) {
      require(rows.emplace(ids[0], graph.poses.size()).second, "a new vertex");
      graph.poses.push_back(pose);
      continue;
    }
    require(rows.contains(ids[0]) && rows.contains(ids[1]) && ids[0] != ids[1],
            "two known vertices");
    require(det(blocks[0]) > 0 && det(blocks[1]) > 0, "a positive definite information matrix");
    const auto weight = [](const torsor::Mat3<double>& block) {
      return 3 * det(block) / trace(cofactors(block));
    };
    graph.edges.push_back(
        {rows[ids[0]], rows[ids[1]], pose, weight(blocks[0]), weight(blocks[1]) / 2});
  }
  if (graph.edges.empty()) {
    throw torsor::Error("cannot read any edge from " + name);
  }
  return graph;
}
