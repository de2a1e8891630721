#pragma once

#include <nanobind/nanobind.h>

#include <string>

namespace torsor::detail::python {

/// The docstring of "zeros" or "Tensor.sum", or an empty one. torsor._tensor_docs owns the text.
inline const char* doc(const std::string& name) {
  const nanobind::object docs = nanobind::module_::import_("torsor._tensor_docs").attr("DOCS");
  PyObject* const text = PyDict_GetItemString(docs.ptr(), name.c_str());
  return text == nullptr ? "" : nanobind::cast<const char*>(nanobind::handle(text));
}

inline const char* method_doc(const std::string& name) {
  return doc("Tensor." + name);
}

} // namespace torsor::detail::python
