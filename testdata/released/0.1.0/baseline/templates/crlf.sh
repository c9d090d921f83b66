#!/bin/bash
mkdir -p /srv
