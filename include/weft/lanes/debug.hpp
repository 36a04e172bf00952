// Checking and printing from within a functor.
#pragma once
