#pragma once

#include "core/binary/dwarf_parameters.h"
#include "core/compile/compiler.h"

namespace kp {

/// The kernels in a compiler's PTX, with resources from its log, and parameters that are right in size alone.
std::vector<Kernel> listKernels(const CompileOutput& output);

/// Gives each kernel its list, where that agrees with the sizes that it already has. Returns whether all got one.
bool nameParameters(std::span<Kernel> kernels, const ParameterLists& lists);

/// Gives each kernel the user's variables in the PTX, with the types of those in `typed` that have their names.
/// Returns whether every one has a type.
bool nameVariables(CompileOutput& output, std::span<const DeviceVariable> typed);

std::vector<DeviceVariable> variablesOf(std::span<const Kernel> kernels);

ParameterLists parameterListsOf(std::span<const Kernel> kernels);

/// By its whole name, its symbol, its short name, or the name that it was instantiated by.
bool isCalled(const Kernel& kernel, std::string_view name);

/// Finds a kernel by symbol, name, name expression, or name without namespaces; white space does not matter.
/// An empty name fits all. Of several that fit, the source may launch only one, or only instances of one template;
/// the first of those is then meant. Otherwise it throws Error, listing the kernels, unless exactly one fits.
const Kernel& findKernel(std::span<const Kernel> kernels, std::string_view name);

/// Whether a name given for a kernel asks for an instance of a template, as "scale<float, 4>" does.
bool namesTemplateInstance(std::string_view name);
/// "ns::scale" and {"float", "4"}, of "ns::scale<float, 4>".
std::string functionNameOf(std::string_view name);
std::vector<std::string> templateArgumentsOf(std::string_view name);

/// The one to start with where none is named: the source's own before a header's, one that it launches before one that
/// it does not, and neither a warm-up nor an initialisation. There must be a kernel.
const Kernel& likeliestKernel(std::span<const Kernel> kernels, std::string_view source);

} // namespace kp
