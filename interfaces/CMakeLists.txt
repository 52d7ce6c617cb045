cmake_minimum_required(VERSION 3.16)
project(scene_reasoning_interfaces)

find_package(ament_cmake REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Alert.msg
  msg/Answer.msg
  msg/Change.msg
  msg/FoundObject.msg
  msg/SceneObject.msg
  msg/Watch.msg
  srv/Ask.srv
  srv/Find.srv
  srv/GetAlerts.srv
  srv/GetChanges.srv
  srv/GetObjects.srv
  srv/GetPicture.srv
  srv/Teach.srv
  srv/Watch.srv
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
