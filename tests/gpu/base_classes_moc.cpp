#include "tests/gpu/whole_program_test.h"

#include "either_device_test.moc"
#include "whole_program_test.moc"
