#pragma once

#include "core/launch/result_keeper.h"
#include "core/types/codec.h"

namespace kp {

KP_CODEC(Lane, name, offset, scalar)
KP_CODEC(ElementType, name, size, lanes)
KP_CODEC(Binding, name, value)
KP_CODEC(FormulaSpec, texts, indexNames, bindings, buffers)
KP_CODEC(DataLink, id)
KP_CODEC(BufferSpec, name, element, shape, fill, first, second, seed, values, formula, data, symbol)
KP_CODEC(JitOptions, optimizationLevel, maxRegisters, isDebug)
KP_CODEC(ModuleImage, id, target, cubin, ptx, jit)
KP_CODEC(PointerPatch, parameter, offset, buffer)
KP_CODEC(TextureOptions, isSurface, filter, addressModes, isNormalized, readsFloats, isLinearMemory)
KP_CODEC(TexelBinding, place, options)
KP_CODEC(SimulationOptions, checks, profiles, threads, sampleBlocks, tracesNotFinite)
KP_CODEC(DebugTwin, ptx, symbols)
KP_CODEC(SimulationPlan, options, userFiles, debugTwin, isDebug, returnLines, timeoutSeconds)
KP_CODEC(KernelCall, symbol, traits, grid, block, cluster, sharedBytes, parameters, patches, textures, repeats, swaps,
         step)
KP_CODEC(LaunchPlan, symbol, traits, grid, block, cluster, sharedBytes, parameters, patches, textures, repeats, swaps,
         module, buffers, later, cycles, continues, simulation)

KP_CODEC(Finding, kind, message, file, line, otherFile, otherLine, count)
KP_CODEC(AccessPattern, space, kind, lanes, bytesPerLane, offsets)
KP_CODEC(WarpAccess, pattern, array, elementBytes, block, warp)
KP_CODEC(Traffic, requests, actual, ideal)
KP_CODEC(Counts, instructions, activeLanes, globalLoads, globalStores, globalAtomics, sharedLoads, sharedStores,
         sharedAtomics)
KP_CODEC(LineProfile, file, line, counts, examples)
KP_CODEC(Profile, lines)
KP_CODEC(Origin, file, line, deed)
KP_CODEC(SimulationResult, milliseconds, wasChecked, blocksRun, blocksInGrid, isSampled, profile, firstNaN,
         firstInfinity)
KP_CODEC(ModuleLoad, wasReused, milliseconds, jitLog)
KP_CODEC(RunResult, isCompleted, findings, output, isOutputCut, assertOutput, moduleLoad, resources, isBufferWritten,
         simulation)

KP_CODEC(BriefTiming, giveUpAboveUs)
KP_CODEC(TimingOptions, method, l2, brief)
KP_CODEC(Timing, method, fallbackReason, l2, samplesUs, stopReason, warmUpLaunches, throttledSamples, clockMHz, stepsUs)
KP_CODEC(TimingResult, timing, failure)
KP_CODEC(RaceResult, roundsUs, failure)
KP_CODEC(Ceilings, memoryBytes, l2Bytes, singleFlops, doubleFlops, tensorFlops)
KP_CODEC(DeviceInfo, kind, index, name, capability, memoryBytes, multiprocessors, l2Bytes, boostClockMHz,
         maxThreadsPerBlock, maxBlock, maxGrid, maxSharedBytesPerBlock, hasClusters)
KP_CODEC(DeviceList, gpus, driverVersion, problem)

KP_CODEC(PictureLayout, columns, cells, cellBytes, lanes)
KP_CODEC(BufferView, buffer, layer, layout)
KP_CODEC(Viewport, left, top, width, height, pixelsAcross, pixelsDown, isExact, wantsRange)
KP_CODEC(CellLane, cell, lane)
KP_CODEC(ValueSummary, finite, nans, infinities, lowest, highest, mean, firstNaN, firstInfinity, bins, binStart,
         binWidth)
KP_CODEC(Tolerance, relative, absolute)
KP_CODEC(Allowance, relative, absolute, wholeBelow)
KP_CODEC(Mismatch, element, place, actual, expected, error)
KP_CODEC(BufferCheck, buffer, name, against, elements, differing, untouched, wasWritten, first, worst, largestError,
         allowances, problem)
KP_CODEC(Expectation, buffer, contents, against)
KP_CODEC(CheckPlan, expectations, referenceId, referenceName, unchecked, tolerance, seeksNotFinite)
KP_CODEC(NotFiniteValues, buffer, summary)
KP_CODEC(CheckOutcome, checks, notFinite)

} // namespace kp
