/* The routes that answer with a stream's curves. */
#pragma once

#include "net/exchange.h"

exchange_handler serve_plots, serve_plots_csv, serve_charts;
