#!/bin/bash
cd /app && bash /solution/reference.sh
