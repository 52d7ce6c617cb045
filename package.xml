<?xml version="1.0"?>
<package format="3">
  <name>scene_reasoning</name>
  <version>0.3.0</version>
  <description>Remembers what is where from RGB-D cameras, says what changed, and answers questions about both.</description>
  <maintainer email="maintainers@users.noreply.scenereasoning.example">The scene_reasoning maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- torch and the other Python libraries come from pip: see setup.py and docs/install.md. -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <!-- For playing what `replay` writes. Humble does not install it by default. -->
  <exec_depend>rosbag2_storage_mcap</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>scene_reasoning_interfaces</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
